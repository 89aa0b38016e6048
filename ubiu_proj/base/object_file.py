"""Loading a kernel's object file on x86-64 Linux. LLVM could do it, but its library is large and slow to start.

The file is ELF. It is copied into memory whole, and the addresses that its code leaves open are filled in.
"""

import ctypes
import mmap
import struct

#: The parts that matter of the file's header: where the table of sections starts, and how many there are.
_HEADER = struct.Struct("<40xQ12xH")
#: Of a section: its type, start and size; the section with its names or symbols; and the one that it applies to.
_SECTION = struct.Struct("<4xI16xQQII16x")
#: Of a symbol: where its name starts, its section (0 if it is another library's), and its place in that.
_SYMBOL = struct.Struct("<I2xHQ8x")
#: Of an open address: its place, its type, its symbol, and what is added to the symbol's address.
_RELOCATION = struct.Struct("<QIIq")
#: Types of section, and of open address.
_CODE_OR_DATA, _SYMBOLS, _RELOCATIONS, _NOT_IN_FILE = 1, 2, 4, 8
_WHOLE_ADDRESS = 1


def load(code: bytes, entry: str) -> tuple[int, mmap.mmap] | None:
    """The address of `entry`, which is valid while the memory is kept. None if the code cannot run from there."""
    memory = mmap.mmap(-1, len(code), mmap.MAP_PRIVATE)
    memory.write(code)
    base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    table, count = _HEADER.unpack_from(code)
    sections = _SECTION.iter_unpack(code[table : table + count * _SECTION.size])
    kinds, starts, sizes, links, targets = zip(*sections, strict=True)
    contents = [code[start : start + size] for start, size in zip(starts, sizes, strict=True)]

    symbols, names, addresses = kinds.index(_SYMBOLS), [], []
    for name, section, place in _SYMBOL.iter_unpack(contents[symbols]):
        names.append(contents[links[symbols]][name:].partition(b"\0")[0].decode())
        addresses.append(base + starts[section] + place if 0 < section < count else _in_process(names[-1]))

    for kind, content, target in zip(kinds, contents, targets, strict=True):
        if kind == _RELOCATIONS and kinds[target] == _CODE_OR_DATA:
            for place, width, symbol, added in _RELOCATION.iter_unpack(content):
                if width != _WHOLE_ADDRESS or not addresses[symbol]:
                    return None
                struct.pack_into("<Q", memory, starts[target] + place, addresses[symbol] + added)

    rights = mmap.PROT_READ | mmap.PROT_EXEC
    if _NOT_IN_FILE in kinds or ctypes.pythonapi.mprotect(ctypes.c_void_p(base), len(code), rights):
        return None
    return addresses[names.index(entry)], memory


def _in_process(name: str) -> int:
    """The address of a function such as `memset`, or 0."""
    return ctypes.cast(getattr(ctypes.pythonapi, name, 0), ctypes.c_void_p).value or 0

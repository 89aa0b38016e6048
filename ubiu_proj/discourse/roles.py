"""What each head is in the text, whatever entity it belongs to."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Symbols, run_starts
from ubiu_proj.discourse.dialogue import Dialogue
from ubiu_proj.discourse.names import label_words, name_runs
from ubiu_proj.discourse.relinking import looked_up
from ubiu_proj.discourse.walks import Options, Walker
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.quotations import Spans
from ubiu_proj.text.words import NOWHERE

MALE, FEMALE = 1, -1
#: In words.
PAGE, CHAPTER, BOOK = 400, 6000, 18_000
#: A text that is shorter than a chapter is a story only if it has so many turns.
_TURNS_OF_A_STORY = 6
#: The comment of a document's first sentence that gives characters, as JSON: {"Mrs Riordan": ["Dante"]}.
GIVEN_CAST = "characters"
#: So many words such as "my" and "dear" may lead up to the name by which someone is called.
_ENDEARMENTS = 3


class Roles:
    """Arrays over the heads."""

    def __init__(self, entities: Entities, dialogue: Dialogue, options: Options) -> None:
        self.dialogue, self.heads, self.batch = dialogue, entities.heads, dialogue.batch
        heads, batch, flag = self.heads, self.batch, self.batch.flag
        self.node = node = heads.head
        #: Its entity as the model left it.
        self.chain = entities.entity
        size = np.bincount(entities.entity)[entities.entity]
        #: Whether the model took it for a mention.
        self.is_mention = entities.stands_alone | (size > 1)
        is_label = label_words(batch)
        runs = name_runs(batch, is_label, dialogue.tag)
        run = Spans(runs[0], runs[2]).numbers(len(batch)) - 1
        # Of the heads in a name, that with the longest chain stands for it.
        rows = np.flatnonzero((run[node] >= 0) & ~heads.coordinated)
        rows = rows[np.lexsort((-batch.depth[node[rows]], self.is_mention[rows], size[rows]))]
        bearer = np.full(len(runs[0]), NOWHERE)
        bearer[run[node[rows]]] = rows
        self._row = np.where(run >= 0, looked_up(bearer, run), heads.at(np.arange(len(batch))))
        self.is_whole = self._row[node] == np.arange(len(heads))
        self.is_named = (run[node] >= 0) & self.is_whole
        self.is_label = self.is_named & is_label[node]
        #: The nodes of its name, with the first after the titles; or else those of its phrase.
        self.first, self.core, self.last = (
            np.where(self.is_named, looked_up(edge, run[node]), batch.phrases.core[side, node])
            for edge, side in zip(runs, (0, 0, 1), strict=True)
        )
        is_pronoun = flag("pronoun") | flag("speaker_word") | flag("stand_in") | batch.is_zero
        self.is_pronoun = is_pronoun[node] & ~self.is_named
        self.is_noun = ~self.is_pronoun & ~self.is_named
        self.is_participant = self.is_pronoun & (dialogue.printed.is_personal | flag("speaker_word"))[node]
        # Corpora differ in whether a clitic or a reflexive is a mention, so the model has the last word on those.
        counts = ~heads.coordinated & (self.is_mention | (flag("subject") | flag("possessive"))[node])
        #: Whether it is a word for the one who speaks, and whether for one who is spoken to.
        self.says_i, self.says_you = flag("speaker_word")[node] & counts, flag("addressee_word")[node] & counts
        self.is_quoted, self.is_outer = dialogue.quotation[node] >= 0, ~dialogue.is_marked[node]
        self.turn = looked_up(dialogue.turn, dialogue.quotation[node])
        turns = np.bincount(batch.document[dialogue.first[run_starts(dialogue.turn)]], minlength=len(batch.documents))
        is_story = (np.diff(batch.document_start) > CHAPTER) | (turns >= _TURNS_OF_A_STORY)
        is_story[batch.document[~batch.by_sentence(GIVEN_CAST).equals("")]] = True
        #: Whether its document is long, has a conversation, or comes with the user's cast.
        self.in_story = is_story[heads.document]
        #: The turn whose tag it is, or NOWHERE.
        self.tagged_turn = np.full(len(heads) + 1, NOWHERE)
        self.tagged_turn[self.row_of(dialogue.tag)] = dialogue.turn
        self.is_tag = self.tagged_turn[:-1] >= 0
        self.is_subject = flag("subject")[node] | self.is_tag
        self.is_single = ~batch.column("number").equals("Pl")[node] & ~heads.coordinated
        self.is_indefinite = batch.column("definiteness").test(("indefinite", "quantified").__contains__)[node]
        self.is_call = self._is_set_off() & ~self.is_pronoun & ~self.is_tag & ~self.is_label
        #: The node of its last title or NOWHERE, and MALE, FEMALE or 0.
        before_core = self.core - 1 - dialogue.printed.form.equals(".")[self.core - 1]
        self.title = np.where(self.core > self.first, before_core, NOWHERE)
        by_title, shown = self._sex("title_sex")[self.title] * (self.title >= 0), self._sex("shown_sex")
        # A single name may be a family's, whatever sex it has as a first name.
        self.sex = np.where(by_title, by_title, np.where(self.is_named, shown[self.core], shown[node]))
        self.sex = np.where(self.sex, self.sex, self._sex("title_sex")[node] * self.is_noun)
        self.options, self.walk = options, Walker(entities.antecedent, options, self.sex).walk
        self.is_person = (batch.column("being").equals("person") | batch.column("entity_class").equals("PER"))[node]
        if isinstance(types := heads.learned.get("type"), Symbols):
            self.is_person = types.equals("person")

    def row_of(self, nodes: Nodes) -> Array:
        """The head for each node. Any word of a name leads to the head that stands for the name."""
        return looked_up(self._row, nodes)

    def _sex(self, tag: str) -> Array:
        return MALE * self.batch.column(tag).equals("M") + FEMALE * self.batch.column(tag).equals("F")

    def _is_set_off(self) -> Mask:
        """Parsers seldom find vocatives. They stand between punctuation, after a word such as "dear" at most."""
        batch, flag, printed, first = self.batch, self.batch.flag, self.dialogue.printed, self.first
        is_break = np.append(~printed.is_word & ~printed.form.equals("-") & ~batch.is_zero, True)
        for _ in range(_ENDEARMENTS):
            first = first - ((first > 0) & flag("endearment")[first - 1])
        is_bare = ~flag("determiner")[first] | flag("endearment")[first]
        is_listed = flag("conjunct")[self.node] & flag("name")[batch.parent[self.node]]
        return flag("vocative")[self.node] | (is_break[first - 1] & is_break[self.last + 1] & is_bare & ~is_listed)

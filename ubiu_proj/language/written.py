"""The tags of the nodes and arcs that UBIU makes itself."""

import tomllib

from ubiu_proj.base.files import shipped

WRITTEN = tomllib.loads((shipped("lang_modules") / "tagsets" / "written.toml").read_text("utf-8"))

import re

import pytest

from ubiu_proj.base.errors import UsageError
from ubiu_proj.configuration.loading import load_config, parse_settings, with_values


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("layers=99", "scorer.layers must be a whole number from 1 to 48, not 99"),
        ("effort=nan", "helper.effort must be a number from 0.01 to 20, not nan"),
        ("choose=worst", "linking.choose is 'worst'; choose from best, closest"),
        ("words=2", "learner.words must be true or false, not 2"),
        ("first_pass=3", "helper.first_pass must be a list, not 3"),
        ("sources=[{count=1}, {count=0}]", "pairing.sources.count must be a whole number from 1 to 1,000, not 0"),
        ("sources=[{cont=1}]", "unknown setting 'pairing.sources.cont'; choose from count, "),
    ],
)
def test_a_bad_setting_is_named_with_what_it_may_be(setting, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        with_values(load_config("default"), parse_settings([setting]))


def test_a_file_extends_a_shipped_configuration(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "default"\n[helper]\nfolds = 4\nfirst_pass = ["gap", "..."]\n')
    mine, default = load_config(str(tmp_path / "mine.toml")), load_config("default")
    assert mine.helper.first_pass == ("gap", *default.helper.first_pass)
    assert (mine.name, mine.helper.folds, mine.learner) == ("mine", 4, default.learner)

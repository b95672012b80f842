import pytest

import goodbot
from goodbot.errors import InputError
from goodbot.shields.files import save_shield

SIMPLEST = '{"kind": "action_limit", "index": 0, "high": 0.7}'


def test_a_file_from_notepad_loads_and_saves_again(tmp_path):
    path = tmp_path / "shield.json"
    path.write_text(f'[{SIMPLEST},\r\n{{"kind": "min_distance", "distance": 1.2}}]', encoding="utf-8-sig")
    save_shield(goodbot.load_shield(path), path)
    assert [shield.limit for shield in goodbot.load_shield(path)] == [0.7, 1.2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SIMPLEST.replace("high", "hihg"), "hihg.*Write 'high'"),
        (SIMPLEST.replace("0.7", "NaN"), "high.*finite"),
        (SIMPLEST.replace("0.7", '"0,7"'), "high"),
        (SIMPLEST.replace("0.7", '0.7, "high": 1'), "twice"),
        (SIMPLEST.replace("0.7", '0.7, "low": 0.8'), "allows nothing"),
        (SIMPLEST.replace("0.7", '0.7, "version": 2'), "Upgrade"),
        (SIMPLEST.replace("action_limit", "cap"), "'kind' is one of"),
        (SIMPLEST[:-1], "not JSON"),
        ("[]", "no shield"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "shield.json").write_text(text)
    with pytest.raises(InputError, match=f"shield.json.*{cause}"):
        goodbot.load_shield(tmp_path / "shield.json")

import pytest

from goodbot.errors import InputError
from goodbot.worlds.robot.settings import RobotSettings, change_setting, load_settings, write_settings

ADDRESS = 'address = "ws://127.0.0.1:1"\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "robot.toml"


def test_a_new_file_opens_and_is_never_replaced(path):
    settings = RobotSettings(address="ws://127.0.0.1:1", forward_m_s=0.2)
    write_settings(path, settings)
    assert load_settings(path) == settings
    assert "forward_m_s = 0.2 # at most 0.3\n" in path.read_text()
    with pytest.raises(InputError, match="Cannot create"):
        write_settings(path, settings)


def test_a_file_saved_by_notepad_reads_the_same(path):
    path.write_bytes(("\ufeff" + ADDRESS + 'odometry_topic = "odom"\nturn_rad_s = 1\n').replace("\n", "\r\n").encode())
    assert load_settings(path) == RobotSettings(address="ws://127.0.0.1:1", turn_rad_s=1.0)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "address: this key is missing"),
        ('address = "robot:9090"', "ws://HOST:9090"),
        (ADDRESS + "forward_m_s = 2", "forward_m_s: .* or equal to 0.3"),
        (ADDRESS + "forward_m_s = nan", "forward_m_s: .*finite"),
        (ADDRESS + "forward_m_s = 0,1", "not valid TOML"),
        (ADDRESS + 'ball_color = "#ff0000"', "Write 'ball_colour'"),
        (ADDRESS + 'ball_colour = "pink"', "#rrggbb"),
        (ADDRESS + 'ball_colour = "#808085"', "too grey"),
        (ADDRESS + 'ball_colour = "#ff8820"', "too alike"),
        (ADDRESS + 'command_topic = "/cmd vel"', "ros2 topic list"),
        (ADDRESS + "version = 2", "version: "),
        pytest.param(ADDRESS + "#" * 2_000_000, "is over", id="huge"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(path, text, words):
    path.write_text(text)
    with pytest.raises(InputError, match=words) as refusal:
        load_settings(path)
    assert "\n" not in str(refusal.value)


def test_changing_a_colour_keeps_comments_and_a_refusal_changes_nothing(path):
    path.write_text("# the lab's robot\n" + ADDRESS)
    change_setting(path, "ball_colour", "#2040ff")
    saved = path.read_text()
    assert saved.startswith("# the lab's robot\n")
    assert load_settings(path).ball_colour == "#2040ff"
    with pytest.raises(InputError, match="too grey"):
        change_setting(path, "ball_colour", "#888888")
    assert path.read_text() == saved

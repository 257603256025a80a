"""ROS 2 bags, written without ROS."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import yaml
import zstandard
from mcap.writer import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

EPOCH = 1_700_000_000 * 10**9
MS = 10**6
JOINTS = ('shoulder', 'elbow', 'finger')


@cache
def store():
    """Our own types come from `msg/`, so that the importer's copy of them is put to the test."""
    made = get_typestore(Stores.ROS2_JAZZY)
    texts = {
        f'latent_wm_ros/msg/{name}': (Path(__file__).parents[2] / f'msg/{name}.msg').read_text()
        for name in ('ArmCommand', 'CommandReport')
    }
    texts['interbotix_xs_msgs/msg/JointGroupCommand'] = 'string name\nfloat32[] cmd'
    texts['interbotix_xs_msgs/msg/JointSingleCommand'] = 'string name\nfloat32 cmd'
    for name, text in texts.items():
        made.register(get_types_from_msg(text, name))
    return made


def make(kind, *fields):
    return store().types[kind.replace('/', '/msg/')](*fields)


def header(stamp):
    return make('std_msgs/Header', make('builtin_interfaces/Time', *divmod(stamp, 10**9)), '')


def floats(values):
    return np.array(values, np.float64)


def grey(level, height=8, width=12):
    return np.full((height, width, 3), level % 256, np.uint8)


def image(stamp, pixels, encoding='rgb8', padding=0):
    height, width = pixels.shape[:2]
    rows = np.pad(pixels.view(np.uint8).reshape(height, -1), [(0, 0), (0, padding)])
    fields = height, width, encoding, 0, rows.shape[1], rows.ravel()
    return make('sensor_msgs/Image', header(stamp), *fields)


def encoded(rgb, kind='jpeg'):
    return cv2.imencode(f'.{kind}', rgb[..., ::-1])[1].tobytes()


def compressed(stamp, file, text='rgb8; jpeg compressed bgr8'):
    return make('sensor_msgs/CompressedImage', header(stamp), text, np.frombuffer(file, np.uint8))


def joint_state(stamp, positions, names=JOINTS):
    arrays = map(floats, (positions, [], []))
    return make('sensor_msgs/JointState', header(stamp), [*names], *arrays)


def arm_command(stamp, positions, names=JOINTS):
    goal = make('unique_identifier_msgs/UUID', np.zeros(16, np.uint8))
    return make('latent_wm_ros/ArmCommand', header(stamp), goal, [*names], floats(positions))


def report(stamp, positions, outcome='PASSED'):
    code = getattr(store().types['latent_wm_ros/msg/CommandReport'], outcome)
    return make('latent_wm_ros/CommandReport', header(stamp), code, '', arm_command(0, positions))


def trajectory(points, names=JOINTS, start=0):
    """Points are positions by their milliseconds from the start."""
    made = [
        make(
            'trajectory_msgs/JointTrajectoryPoint',
            *map(floats, (positions, [], [], [])),
            make('builtin_interfaces/Duration', *divmod(time * MS, 10**9)),
        )
        for time, positions in points.items()
    ]
    return make('trajectory_msgs/JointTrajectory', header(start), [*names], made)


def array(values):
    return make(
        'std_msgs/Float64MultiArray', make('std_msgs/MultiArrayLayout', [], 0), floats(values)
    )


def at(milliseconds):
    return EPOCH + round(milliseconds * MS)


def camera(frames=10, topic='/front/image_raw', period=100, stamp=at):
    """Frame t has the grey level t. Events are (receive time, topic, message)."""
    return [(at(t * period), topic, image(stamp(t * period), grey(t))) for t in range(frames)]


def arm(until=1000, topic='/joint_states', names=JOINTS, stamp=at, where=None):
    """By default, joint j stands at j plus the time in seconds."""
    where = where or (lambda t: np.arange(len(names)) + t / 1000)
    return [
        (at(t), topic, joint_state(stamp(t), where(t), names)) for t in range(0, until + 1, 20)
    ]


def write_bag(folder, events, storage='mcap', parts=1, packed='', in_order=True, **options):
    """`packed` is rosbag2's compression mode. The options are those of MCAP's writer."""
    folder.mkdir(parents=True)
    events = sorted(events, key=lambda event: event[0]) if in_order else events
    pack = zstandard.compress if packed == 'message' else bytes
    rows = [
        (time, topic, m.__msgtype__, pack(store().serialize_cdr(m, m.__msgtype__)))
        for time, topic, m in events
    ]
    for part in range(parts):
        file = folder / f'{folder.name}_{part}.{storage}'
        own = rows[len(rows) * part // parts : len(rows) * (part + 1) // parts]
        {'mcap': write_mcap, 'db3': write_sqlite}[storage](file, own, **options)
        if packed == 'file':
            Path(f'{file}.zstd').write_bytes(zstandard.compress(file.read_bytes()))
            file.unlink()
    names = sorted(file.name for file in folder.iterdir())
    about = {'relative_file_paths': names, 'message_count': len(rows)}
    (folder / 'metadata.yaml').write_text(yaml.safe_dump({'rosbag2_bagfile_information': about}))
    return folder


def write_mcap(file, rows, **options):
    with file.open('wb') as opened:
        writer, channels = Writer(opened, **options), {}
        writer.start('ros2')
        for time, topic, kind, data in rows:
            if topic not in channels:
                schema = writer.register_schema(kind, 'ros2msg', b'')
                channels[topic] = writer.register_channel(topic, 'cdr', schema)
            writer.add_message(channels[topic], time, data, time)
        writer.finish()


def write_sqlite(file, rows):
    """Humble's tables, which hold no type definitions."""
    with closing(sqlite3.connect(file)) as database:
        database.executescript(
            """PRAGMA synchronous = OFF;
            CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT,
                serialization_format TEXT, offered_qos_profiles TEXT);
            CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER,
                data BLOB);
            CREATE INDEX timestamp_idx ON messages (timestamp ASC);"""
        )
        topics = [*dict.fromkeys(row[1:3] for row in rows)]
        database.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', '')", topics)
        values = [(topics.index(row[1:3]) + 1, row[0], row[3]) for row in rows]
        database.executemany('INSERT INTO messages VALUES (NULL, ?, ?, ?)', values)
        database.commit()

"""What a camera is called after its topic, in a live recording and in a bag alike."""

import re
from collections import Counter
from collections.abc import Sequence

_PLAIN = re.compile(r'image(_(raw|color|colour|rect|rgb))*|raw|compressed|colou?r|rgb|camera|')


def camera_words(topic: str) -> tuple[str, ...]:
    """What tells a camera from another: ('front',) for /camera/front/image_raw/compressed."""
    return tuple(word for word in topic.split('/') if not _PLAIN.fullmatch(word)) or ('camera',)


def short_names(topics: Sequence[str]) -> list[str]:
    """Each one's last word, or all of its words where another shares that."""
    words = [camera_words(topic) for topic in topics]
    lasts = Counter(each[-1] for each in words)
    return [each[-1] if lasts[each[-1]] == 1 else '_'.join(each) for each in words]

"""ROS 2 bags, read without ROS."""

from .reader import open_bag
from .storage import is_storage, split_into_bags

__all__ = ['is_storage', 'open_bag', 'split_into_bags']

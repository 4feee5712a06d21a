"""VLFeat's dense SIFT in its fast mode, through vlfeat.c."""
import os
from ctypes import CDLL, POINTER, c_double, c_float, c_void_p

import numpy as np

_library = CDLL(os.environ["VLFEAT_BINDING"])
_library.compute_dense_sift.restype = c_void_p
_library.get_frames.restype = POINTER(c_double)
_library.get_descriptors.restype = POINTER(c_float)


def dense_sift(grey, step, bin_size):
    """The frames' centres (x, y), and their descriptors as bytes."""
    pixels = np.ascontiguousarray(grey, np.float32)
    height, width = pixels.shape
    handle = c_void_p(_library.compute_dense_sift(c_void_p(pixels.ctypes.data), width, height, step, bin_size))
    frame_count = _library.get_frame_count(handle)
    centres = np.ctypeslib.as_array(_library.get_frames(handle), (frame_count, 4))[:, :2].copy()
    normalised = np.ctypeslib.as_array(_library.get_descriptors(handle), (frame_count, 128))
    descriptors = np.minimum(512 * normalised, 255).astype(np.uint8)
    _library.delete_filter(handle)
    return centres, descriptors

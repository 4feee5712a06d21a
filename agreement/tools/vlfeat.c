/* VLFeat's accessors are inline functions, which ctypes cannot call. These give them symbols. */
#include <vl/dsift.h>

[[nodiscard]] VlDsiftFilter *compute_dense_sift(const float *grey, int width, int height, int step, int bin_size) {
  VlDsiftFilter *filter = vl_dsift_new_basic(width, height, step, bin_size);
  vl_dsift_set_flat_window(filter, true);
  vl_dsift_process(filter, grey);
  return filter;
}

int get_frame_count(const VlDsiftFilter *filter) { return vl_dsift_get_keypoint_num(filter); }
const VlDsiftKeypoint *get_frames(const VlDsiftFilter *filter) { return vl_dsift_get_keypoints(filter); }
const float *get_descriptors(const VlDsiftFilter *filter) { return vl_dsift_get_descriptors(filter); }
void delete_filter(VlDsiftFilter *filter) { vl_dsift_delete(filter); }

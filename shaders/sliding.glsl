// Where a sliding window's taps fall in A, whose strides are those of width, height, depth and batch.
//
// Vectors run in the same order. A coordinate in the padding before an axis wraps around, so one comparison checks it.

Slides slides;
Tensor a;

// The coordinates of a window's first tap, and its position, which may lie outside A.
struct Window {
    uvec3 origin;
    uint at;
};

uint distance_in_a(uvec3 coordinates) {
    return coordinates.x * a.strides[0] + coordinates.y * a.strides[1] + coordinates.z * a.strides[2];
}

#define PER_AXIS(field) uvec3(slides.axes[0].field, slides.axes[1].field, slides.axes[2].field)

Window find_window(uint pixel) {
    uvec3 place;
    UNROLLED(axis, 3) place[axis] = take(pixel, slides.axes[axis].outputs);
    uvec3 origin = place * PER_AXIS(stride) - PER_AXIS(pad_begin);
    return Window(origin, a.offset + pixel * a.strides[3] + distance_in_a(origin));
}

// A tap's coordinates, relative to the first one's.
uvec3 find_tap(uint tap) {
    uint x = take(tap, slides.axes[0].taps), y = take(tap, slides.axes[1].taps);
    return uvec3(x, y, tap) * PER_AXIS(dilation);
}

bool is_inside(Window window, uvec3 tap) {
    return all(lessThan(window.origin + tap, PER_AXIS(size)));
}

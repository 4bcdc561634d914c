/* With TACHY_NO_TRACE every call succeeds, evaluates no argument, and needs nothing from the library. */
#define TACHY_NO_TRACE
#include <stddef.h>
#include <tachy.h>

int main(void) {
    tachy_handle handle = NULL;
    float values[3] = {1, 2, 3};
    int evaluated = 0, status = 0;
    tachy_trace_create(handle, "never.trace");
    status |= tachy_trace_create_with_options(handle, "never.trace", NULL);
    status |= tachy_trace_vector(handle, tachy_trace_name("layer.{}", ++evaluated), values, 3);
    status |= tachy_trace_buffer(handle, "bytes", values, ++evaluated);
    status |= tachy_trace_tensor(handle, NULL, NULL);
    status |= tachy_trace_delay_tensor(handle, NULL, NULL);
    status |= tachy_trace_write_delayed(handle);
    status |= *tachy_trace_name("layer", ++evaluated);
    tachy_trace_close(handle);
    return status || evaluated;
}

"""Each kind of change to a header is judged rightly."""

import tempfile
import unittest
from pathlib import Path

from abi.compare import compare
from abi.describe import describe

HEADER = """
#define TACHY_MAX_RANK 8
typedef int tachy_int;
typedef enum { tachy_side_left = 141, tachy_side_right = 142 } tachy_side;
typedef struct tachy_point { float x; float y; } tachy_point;
typedef struct tachy_options { unsigned long struct_size; void *user; int threads; } tachy_options;
typedef void (*tachy_callback)(void *user);
int tachy_scale(tachy_int m, tachy_int n, const float *x);
int tachy_flush(void);
"""

# What is replaced and by what, and the facts that then break.
CASES = [
    ("right = 142", "right = 143", ["value tachy_side.tachy_side_right"]),
    ("int tachy_flush(void);", "", ["function tachy_flush"]),
    ("const float *x", "const double *x", ["function tachy_scale"]),
    ("m, tachy_int n", "n, tachy_int m", ["function tachy_scale"]),
    ("float x; float y;", "float y; float x;", ["field tachy_point.x", "field tachy_point.y"]),
    ("int threads", "float threads", ["field tachy_options.threads"]),
    ("RANK 8", "RANK 9", ["constant TACHY_MAX_RANK"]),
    ("typedef int", "typedef long", ["typedef tachy_int"]),
    ("(void *user)", "(void *user, int status)", ["typedef tachy_callback"]),
    ("float y;", "float y; float z;", ["struct tachy_point", "field tachy_point.z"]),
    ("int threads;", "int threads; int in_padding;", ["field tachy_options.in_padding"]),
    ("int threads;", "int threads; void *more;", []),
    ("right = 142", "right = 142, tachy_side_both = 143", []),
    ("int tachy_flush(void);", "int tachy_flush(void); int tachy_wait(void);", []),
    ("typedef void", "typedef struct { int a; } tachy_new; typedef void", []),
    ("const float *x", "const float *values", []),
]


def facts(text: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "tachy.h")
        header.write_text(text)
        return describe([header], [])


class Changes(unittest.TestCase):
    def test_breaks_are_told_from_additions(self) -> None:
        before = facts(HEADER)
        self.assertEqual(compare(before, facts(HEADER)), [])
        for old, new, broken in CASES:
            with self.subTest(new or old):
                changes = compare(before, facts(HEADER.replace(old, new)))
                self.assertTrue(changes)
                self.assertEqual([change.text.split(":")[0] for change in changes if change.breaks], broken)

"""A small path tracer, for images with real noise: spheres on a checkered floor, under a sky and one lamp."""

from __future__ import annotations

import numpy as np

from .libtachy import Array, Arrays

# Centre, radius, colour, and for a metal its roughness. The first is the floor. y is up.
SPHERES = np.array(
    [
        (0, -1e4, 0, 1e4, 0.8, 0.78, 0.72, -1),
        (0, 1.1, 0.8, 1.1, 0.9, 0.88, 0.85, 0.04),
        (-2, 0.75, -0.2, 0.75, 0.8, 0.1, 0.06, -1),
        (1.8, 0.65, -0.6, 0.65, 0.95, 0.65, 0.2, 0.3),
        (-0.6, 0.38, -1.5, 0.38, 0.08, 0.5, 0.3, -1),
        (0.55, 0.26, -1.9, 0.26, 0.85, 0.85, 0.85, -1),
        (3.1, 0.9, 3, 0.9, 0.1, 0.25, 0.8, -1),
    ]
)
EYE = np.array([0, 2, -5.8])
TO_LAMP, LAMP_COSINE, LAMP_LIGHT = np.array([-0.75, 0.6, -0.28]), 0.92, np.array([8.5, 7, 5.2])
BOUNCES = 5


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", a, b))[..., None]


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(dot(vectors, vectors)))


def sky(directions: Array) -> Array:
    blue = np.array([0.2, 0.26, 0.36]) - np.array([0.15, 0.16, 0.12]) * directions[:, 1:2]
    return np.asarray(blue + LAMP_LIGHT * (dot(directions, TO_LAMP) > LAMP_COSINE))


def trace(directions: Array, rng: np.random.Generator) -> Array:
    """The light, the first albedo and the first normal along each ray from the eye."""
    result, rays = np.zeros((3, *directions.shape)), np.arange(len(directions))
    points, carried = np.broadcast_to(EYE, directions.shape), np.ones_like(directions)
    for bounce in range(BOUNCES):
        offsets = points[:, None] - SPHERES[:, :3]
        closest = -dot(offsets, directions[:, None])[..., 0]
        square = closest**2 - dot(offsets, offsets)[..., 0] + SPHERES[:, 3] ** 2
        distances = closest - np.sqrt(np.abs(square))
        distances[(square < 0) | (distances < 1e-4)] = np.inf
        which, distance = distances.argmin(1), distances.min(1)
        hit = np.isfinite(distance)
        result[0, rays[~hit]] = carried[~hit] * sky(directions[~hit])
        rays, directions, spheres = rays[hit], directions[hit], SPHERES[which[hit]]
        points = points[hit] + directions * distance[hit, None]
        normals, albedo, roughness = unit(points - spheres[:, :3]), spheres[:, 4:7], spheres[:, 7:]
        squares = np.floor(0.7 * (points[:, 0] + points[:, 2])) + np.floor(0.7 * (points[:, 0] - points[:, 2]))
        albedo[(which[hit] == 0) & (squares % 2 == 0)] = (0.2, 0.23, 0.28)
        if bounce == 0:
            result[1, rays], result[2, rays] = albedo, normals
        scatter, mirrored = unit(rng.normal(size=points.shape)), directions - 2 * dot(directions, normals) * normals
        directions = unit(np.where(roughness < 0, normals + scatter, mirrored + roughness * scatter))
        carried = carried[hit] * albedo
    return result


def render(width: int, height: int, samples: int = 4) -> Arrays:
    rng, total = np.random.default_rng(1), np.zeros((3, height * width, 3))
    for _ in range(samples):
        down, right = np.indices((height, width)).reshape(2, -1) + rng.random((2, height * width))
        across = np.stack([right - width / 2, height / 2 - width / 4 - down, np.full_like(down, 0.95 * width)], 1)
        total += trace(unit(across), rng) / samples
    return dict(zip(("color", "albedo", "normal"), total.reshape(3, height, width, 3).astype(np.float32), strict=True))

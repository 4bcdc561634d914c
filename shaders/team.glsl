// A workgroup as teams of TEAM invocations, each of which combines its members' values in a fixed order.
//
// Members are neighbours, or if INTERLEAVED, teams are: whichever makes neighbours read neighbouring memory. With
// SUBGROUPS the workgroup is one team; nothing is assumed about their size or about which invocations they hold.
// The includer defines the type SHARE and `combine`, and for SUBGROUPS, `combine_subgroup`.

#define TEAMS (THREADS / TEAM)

shared SHARE shares[THREADS];

uint team_index() {
    return INTERLEAVED != 0 ? gl_LocalInvocationIndex % TEAMS : gl_LocalInvocationIndex / TEAM;
}

uint member_index() {
    return INTERLEAVED != 0 ? gl_LocalInvocationIndex / TEAMS : gl_LocalInvocationIndex % TEAM;
}

// Gives every member the result. The whole workgroup must call it.
SHARE combine_team(uint fold, SHARE share) {
    if (TEAM == 1) return share;
#ifdef SUBGROUPS
    share = combine_subgroup(fold, share);
    if (gl_NumSubgroups > 1) {
        barrier();
        if (subgroupElect()) shares[gl_SubgroupID] = share;
        barrier();
        share = shares[0];
        [[dont_unroll]] for (uint other = 1; other < gl_NumSubgroups; other++) {
            share = combine(fold, share, shares[other]);
        }
    }
    return share;
#else
    uint self = gl_LocalInvocationIndex, spacing = INTERLEAVED != 0 ? TEAMS : 1;
    barrier();
    shares[self] = share;
    [[dont_unroll]] for (uint span = TEAM / 2; span > 0; span /= 2) {
        barrier();
        if (member_index() < span) shares[self] = combine(fold, shares[self], shares[self + span * spacing]);
    }
    barrier();
    return shares[self - member_index() * spacing];
#endif
}

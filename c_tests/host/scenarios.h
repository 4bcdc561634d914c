/* Whole uses of the library, in which any call may fail. */
#ifndef SCENARIOS_H
#define SCENARIOS_H

#include "harness.h"
#include "models.h"

typedef struct {
    const char *name;
    void (*run)(tachy_handle owner);
} scenario;

enum { SCENARIO_COUNT = 6 };
extern const scenario SCENARIOS[SCENARIO_COUNT];

/* Each program has its own. If it returns, the call is made again. */
void on_failure(tachy_status status);

#define INSIST(call) for (tachy_status failure; (failure = (call)) != tachy_status_success;) on_failure(failure)
#define TRY(call) for (tachy_status failure = (call); failure != tachy_status_success;) return failure

/* Has `end_scenario` destroy an object. */
#define OWN(destroy, object) own((tachy_status(*)(void *))destroy, object)
void own(tachy_status (*destroy)(void *), void *object);
/* Adds results to the digest. */
void note(const void *data, size_t bytes);
/* Destroys what is owned, last first, and gives the digest of all that was noted. */
uint64_t end_scenario(void);

/* These own what they give. */
tachy_program insist_on_program(tachy_handle owner, message model);
void *insist_on_memory(tachy_handle owner, const void *values, size_t bytes);

#endif

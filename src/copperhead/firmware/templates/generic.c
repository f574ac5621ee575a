/* A start for {{ part }}, whose toolchain copperhead does not know.
 * It is plain C that names the pins and drives none. Add the vendor's start-up code, and put every output
 * into its safe state first.
 */
#include "pins.h"

#define QUOTED(text) #text
#define NAME_OF(pin) QUOTED(pin)

const struct {
    const char *signal;
    const char *pin;
} board_pins[] = {
{% for name in pins %}
    {"{{ name }}", NAME_OF(PIN_{{ name }})},
{% endfor %}
    {0, 0},
};

int main(void)
{
    for (;;) {
    }
}

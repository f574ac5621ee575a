{% set sign_of_life = "it only prints a count" %}
{% include "opening.c" %}
 * For the Raspberry Pi Pico SDK: link it with pico_stdlib, enable stdio on USB and disable it on the UART,
 * whose pins may have another use here. The SDK's defaults assume a 12 MHz crystal and a W25Q flash.
 */
#include <stdio.h>

#include "pico/stdlib.h"

#include "pins.h"

int main(void)
{
{% for name in switches + [led] * (led is not none) %}
    gpio_init(PIN_{{ name }}); /* low */
    gpio_set_dir(PIN_{{ name }}, GPIO_OUT);
{% endfor %}
{% for name in buttons %}
    gpio_init(PIN_{{ name }});
    gpio_pull_up(PIN_{{ name }});
{% endfor %}
    stdio_init_all();

    for (unsigned beat = 0;; beat++) {
{% if led %}
        gpio_put(PIN_{{ led }}, beat & 1);
{% endif %}
        printf("alive %u\n", beat);
        sleep_ms(500);
    }
}

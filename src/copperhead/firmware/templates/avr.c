{% set sign_of_life = "there is nothing to see yet" %}
{% set at_reset = {"classic": 1000000, "xmega": 2000000, "modern": 4000000 if chip.startswith("avr") else 3333333}[family] %}
{% set on_crystal = crystal and family == "classic" %}
{% include "opening.c" %}
 *     avr-gcc -mmcu={{ chip }} -Os -o main.elf main.c
 *     avrdude -p {{ chip }} -c YOUR_PROGRAMMER -U flash:w:main.elf
 */
{% if on_crystal %}
#define F_CPU {{ crystal }}UL /* the crystal; until the fuses select it undivided, delays are longer */
{% else %}
#define F_CPU {{ at_reset }}UL /* the internal oscillator, as the chip leaves the factory */
{% endif %}

#include <avr/io.h>
#include <util/delay.h>

#include "pins.h"

int main(void)
{
{% for name in switches %}
{% if family == "classic" %}
    PORT_OF_{{ name }} &= ~_BV(PIN_{{ name }});
    DDR_OF_{{ name }} |= _BV(PIN_{{ name }});
{% else %}
    PORT_OF_{{ name }}.OUTCLR = _BV(PIN_{{ name }});
    PORT_OF_{{ name }}.DIRSET = _BV(PIN_{{ name }});
{% endif %}
{% if loop.last %}

{% endif %}
{% endfor %}
{% for name in buttons %}
{% if family == "classic" %}
    PORT_OF_{{ name }} |= _BV(PIN_{{ name }});
{% else %}
    (&PORT_OF_{{ name }}.PIN0CTRL)[PIN_{{ name }}] = {{ "PORT_OPC_PULLUP_gc" if family == "xmega" else "PORT_PULLUPEN_bm" }};
{% endif %}
{% if loop.last %}

{% endif %}
{% endfor %}
{% if led and family == "classic" %}
    DDR_OF_{{ led }} |= _BV(PIN_{{ led }});
{% elif led %}
    PORT_OF_{{ led }}.DIRSET = _BV(PIN_{{ led }});
{% endif %}
    for (;;) {
{% if led and family == "classic" %}
        PORT_OF_{{ led }} ^= _BV(PIN_{{ led }});
{% elif led %}
        PORT_OF_{{ led }}.OUTTGL = _BV(PIN_{{ led }});
{% endif %}
        _delay_ms(500);
    }
}

{% set sign_of_life = "it only prints a count" %}
{% include "opening.c" %}
 * For ESP-IDF: put both files in a project's main/ folder, then
 *
 *     idf.py set-target {{ chip }} && idf.py flash monitor
 */
#include <stdio.h>

#include "driver/gpio.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"

#include "pins.h"

void app_main(void)
{
{% for name in switches + [led] * (led is not none) %}
    gpio_set_level(PIN_{{ name }}, 0);
    gpio_config(&(gpio_config_t){.pin_bit_mask = 1ULL << PIN_{{ name }}, .mode = GPIO_MODE_OUTPUT});
{% endfor %}
{% for name in buttons %}
    gpio_config(&(gpio_config_t){
        .pin_bit_mask = 1ULL << PIN_{{ name }}, .mode = GPIO_MODE_INPUT, .pull_up_en = GPIO_PULLUP_ENABLE});
{% endfor %}

    for (unsigned beat = 0;; beat++) {
{% if led %}
        gpio_set_level(PIN_{{ led }}, beat & 1);
{% endif %}
        printf("alive %u\n", beat);
        vTaskDelay(pdMS_TO_TICKS(500));
    }
}

{% set sign_of_life = "only a debugger shows that it runs" %}
{% include "opening.c" %}
 * For ST's HAL: build it with the chip's start-up file, linker script and HAL drivers, as PlatformIO's
 * stm32cube framework does. It runs on the internal oscillator.
 */
#include "{{ chip }}xx_hal.h"

#include "pins.h"

void SysTick_Handler(void)
{
    HAL_IncTick();
}

int main(void)
{
    HAL_Init();
{% for port in ports %}
    __HAL_RCC_GPIO{{ port }}_CLK_ENABLE();
{% endfor %}
{% for name in switches + [led] * (led is not none) %}
    HAL_GPIO_WritePin(PORT_OF_{{ name }}, 1u << PIN_{{ name }}, GPIO_PIN_RESET);
    HAL_GPIO_Init(PORT_OF_{{ name }}, &(GPIO_InitTypeDef){
        .Pin = 1u << PIN_{{ name }}, .Mode = GPIO_MODE_OUTPUT_PP, .Speed = GPIO_SPEED_FREQ_LOW});
{% endfor %}
{% for name in buttons %}
    HAL_GPIO_Init(PORT_OF_{{ name }}, &(GPIO_InitTypeDef){
        .Pin = 1u << PIN_{{ name }}, .Mode = GPIO_MODE_INPUT, .Pull = GPIO_PULLUP});
{% endfor %}

    for (;;) {
{% if led %}
        HAL_GPIO_TogglePin(PORT_OF_{{ led }}, 1u << PIN_{{ led }});
{% endif %}
        HAL_Delay(500);
    }
}

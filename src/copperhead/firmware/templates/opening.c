/* A first program for {{ part }}. It has not been run on a board.
 *
{% if switches %}
 * It holds the transistors off.
{% endif %}
{% if buttons %}
 * It gives the buttons their pull-ups.
{% endif %}
{% if led %}
 * It blinks the LED on PIN_{{ led }}.
{% else %}
 * No LED was found on a port pin, so {{ sign_of_life }}.
{% endif %}
 * Every other pin stays as reset leaves it.
 *

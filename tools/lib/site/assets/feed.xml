<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ site }}</title>
  <id>{{ base or "urn:okf:" ~ id }}</id>
  <link href="{{ base or '' }}index.html"/>
  <author><name>{{ site }}</name></author>
  <updated>{{ updated }}</updated>
  {% for it in changes %}
  <entry>
    <title>{{ it.link.title }}</title>
    <id>{{ base or "urn:okf:" ~ id ~ ":" }}{{ it.link.href|safe }}</id>
    <link href="{{ base or '' }}{{ it.link.href|safe }}"/>
    <updated>{{ it.at }}</updated>
    <category term="{{ it.event|lower }}"/>
    <summary>{{ it.event }}{% if it.link.description %}: {{ it.link.description }}{% endif %}</summary>
  </entry>
  {% endfor %}
</feed>

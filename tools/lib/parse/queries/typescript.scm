(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.enum
(internal_module name: (_) @name) @definition.module
(public_field_definition name: (_) @name) @definition.field
(public_field_definition name: (_) @name value: (arrow_function)) @definition.method
(object_type) @local
(type_identifier) @use
(interface_body (property_signature name: (property_identifier) @name) @definition.field)
(enum_body name: (property_identifier) @name @definition.variant)
(enum_assignment name: (property_identifier) @name) @definition.variant

(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.enum
(internal_module name: (_) @name) @definition.module
(public_field_definition name: (_) @name value: (arrow_function)) @definition.method
(object_type) @local
(type_identifier) @use

(enum_declaration name: (_) @name) @definition.enum
(record_declaration name: (_) @name) @definition.class
(annotation_type_declaration name: (_) @name) @definition.interface
(annotation_type_element_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name) @definition.method
[(object_creation_expression) (lambda_expression) (static_initializer) (enum_constant)] @local
(import_declaration) @import
(type_identifier) @use
(method_invocation object: (identifier) @use)
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition.field
(constant_declaration declarator: (variable_declarator name: (_) @name)) @definition.field
(enum_constant name: (_) @name) @definition.variant
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @definition.field))

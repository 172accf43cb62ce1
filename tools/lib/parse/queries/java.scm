(enum_declaration name: (_) @name) @definition.enum
(record_declaration name: (_) @name) @definition.class
(annotation_type_declaration name: (_) @name) @definition.interface
(annotation_type_element_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name) @definition.method
[(object_creation_expression) (lambda_expression) (static_initializer) (enum_constant)] @local
(import_declaration) @import
(type_identifier) @use
(method_invocation object: (identifier) @use)

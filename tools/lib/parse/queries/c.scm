(declaration type: (union_specifier)) @definition.none
(enum_specifier !body) @definition.none
(struct_specifier name: (_) @name body: (_)) @definition.struct
(union_specifier name: (_) @name body: (_)) @definition.struct
(enum_specifier name: (_) @name body: (_)) @definition.enum
(type_definition declarator: [
  (pointer_declarator declarator: (type_identifier) @name)
  (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (type_identifier) @name)))
]) @definition.type
(preproc_function_def name: (_) @name) @definition.macro
(function_definition body: (_) @local)
(parameter_list) @local
(preproc_include path: (_) @import)
(call_expression function: [(identifier) @use (field_expression field: (_) @use)])
(type_identifier) @use
(preproc_def name: (_) @name value: (_)) @definition.constant
(enumerator name: (_) @name) @definition.variant
(field_declaration declarator: [
  (field_identifier) @name
  (pointer_declarator declarator: (field_identifier) @name)
  (array_declarator declarator: [(field_identifier) @name (pointer_declarator declarator: (field_identifier) @name)])
  (pointer_declarator declarator: [
    (array_declarator declarator: (field_identifier) @name)
    (pointer_declarator declarator: (field_identifier) @name)
  ])
  (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))
]) @definition.field
(type_definition type: [(struct_specifier !name) (union_specifier !name)] @scope declarator: (type_identifier) @name)
(declaration declarator: (init_declarator declarator: [
  (identifier) @name
  (pointer_declarator declarator: (identifier) @name)
  (array_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (array_declarator declarator: (identifier) @name))
])) @definition.variable

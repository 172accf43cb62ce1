(method_definition name: (_) @name) @definition.method
(program (expression_statement (assignment_expression
  left: (member_expression object: (member_expression property: (property_identifier) @prototype)) @name
  right: [(arrow_function) (function_expression)]) @definition.method (#eq? @prototype "prototype")))
(program [
  (lexical_declaration (variable_declarator name: (identifier) @name) @definition.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)
])
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @definition.attribute
(export_statement !source (export_clause (export_specifier name: (identifier) @export)))
(export_statement [
  (identifier) @export
  (call_expression arguments: (arguments (identifier) @export))
  (object [(shorthand_property_identifier) @export (pair value: (identifier) @export)])
])
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant))
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @definition.function
(arguments [(arrow_function) (function_expression) (object)] @local)
(variable_declarator name: (identifier) @name value: (object)) @scope
(variable_declarator name: (identifier) value: (object
  (pair key: (property_identifier) @name value: [(number) (string) (true) (false) (array)]) @definition.field))
(program (expression_statement (assignment_expression
  left: (member_expression object: (identifier) @object property: (_) @name)
  right: [(number) (string) (true) (false) (array) (object)]) @definition.variable (#eq? @object "exports")))
(variable_declarator value: [
  (call_expression function: (identifier) @callee)
  (member_expression object: (call_expression function: (identifier) @callee))
] (#eq? @callee "require")) @definition.none
(import_statement source: (string) @import)
(export_statement source: (string) @import)
(call_expression function: [(identifier) (import)] @callee arguments: (arguments . (string) @import)
  (#any-of? @callee "require" "import"))
(import_specifier name: (identifier) @use)

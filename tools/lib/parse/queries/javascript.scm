(method_definition name: (_) @name) @definition.method
(program (expression_statement (assignment_expression
  left: (member_expression object: (member_expression property: (property_identifier) @prototype)) @name
  right: [(arrow_function) (function_expression)]) @definition.method (#eq? @prototype "prototype")))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant))
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @definition.function
(arguments [(arrow_function) (function_expression) (object)] @local)
(variable_declarator name: (identifier) @name value: (object)) @scope
(import_statement source: (string) @import)
(export_statement source: (string) @import)
(call_expression function: [(identifier) (import)] @callee arguments: (arguments . (string) @import)
  (#any-of? @callee "require" "import"))
(import_specifier name: (identifier) @use)

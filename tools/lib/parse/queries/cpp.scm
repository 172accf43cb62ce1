(class_specifier !body) @definition.none
(function_declarator declarator: [(qualified_identifier) (destructor_name) (operator_name)] @name) @definition.function
(alias_declaration name: (_) @name) @definition.type
(lambda_expression) @local
(qualified_identifier name: (identifier) @use)

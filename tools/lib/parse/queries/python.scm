; The grammar's tags call each assignment at the top of a module a constant.
(module (expression_statement (assignment) @definition.none))
[(import_statement) (import_from_statement)] @import
(class_definition superclasses: (argument_list [(identifier) @use (attribute attribute: (identifier) @use)]))
(decorator [(identifier) @use (attribute attribute: (identifier) @use)])
(type (identifier) @use)

(assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @definition.variable
(assignment left: (attribute object: (identifier) @object attribute: (_) @name) (#eq? @object "self")) @definition.attribute
[(import_statement) (import_from_statement)] @import
(class_definition superclasses: (argument_list [(identifier) @use (attribute attribute: (identifier) @use)]))
(decorator [(identifier) @use (attribute attribute: (identifier) @use)])
(type (identifier) @use)

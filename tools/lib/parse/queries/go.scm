(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_alias name: (_) @name) @definition.type
(method_elem name: (_) @name) @definition.method
(const_spec name: (identifier) @name) @definition.constant
(var_spec name: (identifier) @name) @definition.variable
(func_literal) @local
(import_spec path: (_) @import)
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @name) @definition.field)))

(struct_item name: (_) @name) @definition.struct
(enum_item name: (_) @name) @definition.enum
(type_item name: (_) @name) @definition.type
(trait_item name: (_) @name) @definition.trait
(function_item name: (_) @name) @definition.function
(function_signature_item name: (_) @name) @definition.function
(const_item name: (_) @name) @definition.constant
(static_item name: (_) @name) @definition.constant
(impl_item type: (_) @name) @scope
(mod_item !body) @definition.none @import
(use_declaration argument: (_) @import)
(type_identifier) @use
(scoped_identifier path: (identifier) @use)
(call_expression function: (scoped_identifier) @import.path)
(call_expression function: (scoped_identifier name: (identifier) @use))
(struct_item body: (field_declaration_list (field_declaration name: (_) @name) @definition.field))
(enum_variant name: (_) @name) @definition.variant

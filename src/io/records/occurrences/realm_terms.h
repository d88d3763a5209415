/* The names of higher taxa and of habitats that imply a realm hint. */
#pragma once

#include "data/realm_hints.h"
#include "io/table/field.h"

/* `name` is a phylum, class, order or family. Both functions return RK_HINT_NONE for an unlisted value. */
rk_realm_hint rk_find_taxon_hint(rk_field name);
rk_realm_hint rk_find_habitat_hint(rk_field habitat);

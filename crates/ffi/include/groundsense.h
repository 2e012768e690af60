/* The header lies in the crate whose `export` writes it out, since a package cannot reach beyond its own folder. */
#include "../../groundsense/include/groundsense.h"

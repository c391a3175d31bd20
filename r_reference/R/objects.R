# Objects that pass from one call to the next. For each class, `take_apart` gives plain fields and
# `build` makes the object again. The files in answers/ add the classes of their own family.
object_types <- list()

# The most specific class that has an entry.
object_kind <- function(x) {
  classes <- if (isS4(x)) methods::is(x) else class(x)
  Find(function(kind) !is.null(object_types[[kind]]), classes)
}

# By package, the `classes` whose `methods` are captured as if they were exports.
captured_methods <- list()

"""Getting records to a model: the safe queue session and the tf.data loader."""

from tfr_tutorial.runtime import import_tensorflow

import_tensorflow()  # Quietly, before any module here imports it by name.

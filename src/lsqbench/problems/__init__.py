"""Problems of controlled difficulty."""

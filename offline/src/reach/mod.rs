//! Who can get a key, or a signature from it, and by which objects.

/** Internal, host. Pages on disk, in an embedded RocksDB. */
@NullMarked
package io.tallystick.pagestore.rocksdb;

import org.jspecify.annotations.NullMarked;

package memprof.formats.caffe.runtime;

/** A pointer to an array. Sharing, in Caffe, is pointing two of these at one. */
final class Slot {
  private Array array;

  Slot(Array array) {
    this.array = array;
    array.holders++;
  }

  Array array() {
    return array;
  }

  /** Returns the array that it held before. */
  Array pointAt(Array other) {
    Array before = array;
    before.holders--;
    other.holders++;
    array = other;
    return before;
  }
}

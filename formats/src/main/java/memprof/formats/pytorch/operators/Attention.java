package memprof.formats.pytorch.operators;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import memprof.core.Bytes;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Torch;

/**
 * scaled_dot_product_attention, and the rotary embedding before it:
 * aten/src/ATen/native/transformers/attention.cpp and cuda/sdp_utils.cpp.
 *
 * <p>The fused kernels never hold the scores. Where they can't run, PyTorch falls back to plain
 * matrix products, which do.
 */
final class Attention {
  private static final String RECOGNISED = "ScaledDotProductAttention";
  private static final int HEAD_ALIGNMENT_BITS = 128;
  private static final int MASK_ALIGNMENT = 8;
  private static final int ROW_ALIGNMENT = 32;

  private Attention() {}

  static void register(Operators table) {
    table.add(RECOGNISED, Attention::recognised);
    table.add("Attention", Attention::operator);
    table.add("RotaryEmbedding", Attention::rotary);
  }

  /** Inputs are query, key, value and mask; then the two choices, if the mask is a condition. */
  private static Tensor recognised(Call call) {
    Optional<Tensor> mask = call.optionalInput(3);
    if (call.optionalInput(4).isPresent()) {
      List<Tensor> choice = List.of(call.input(3), call.input(4), call.input(5));
      mask = Optional.of(Arithmetic.pointwise(call, choice, 0).saves(call.input(3)).output());
    }
    return attend(call, call.input(0), call.input(1), call.input(2), mask);
  }

  private static Tensor operator(Call call) {
    Tensor query = heads(call, call.input(0), "q_num_heads");
    Tensor key = withPast(call, heads(call, call.input(1), "kv_num_heads"), 4);
    Tensor value = withPast(call, heads(call, call.input(2), "kv_num_heads"), 5);
    long count = query.shape().dim(1);
    Tensor result =
        attend(
            call,
            query,
            repeated(call.torch, key, count),
            repeated(call.torch, value, count),
            call.optionalInput(3));
    if (call.shape().rank() == 3) {
      result = call.torch.reshape(call.torch.permute(result, 0, 2, 1, 3), call.shape());
    }
    if (call.node.optionalOutput(1).isPresent() && call.node.optionalOutput(2).isPresent()) {
      call.setOutputs(List.of(result, key, value));
    }
    return result;
  }

  private static Tensor heads(Call call, Tensor x, String attribute) {
    Shape shape = x.shape();
    if (shape.rank() != 3) {
      return x;
    }
    long heads = call.node.attributes().integer(attribute);
    Shape split = shape.slice(0, 2).append(heads, shape.dim(2) / heads);
    return call.torch.permute(call.torch.reshape(x, split), 0, 2, 1, 3);
  }

  private static Tensor withPast(Call call, Tensor x, int slot) {
    if (call.optionalInput(slot).isEmpty()) {
      return x;
    }
    Tensor past = call.input(slot);
    Shape joined = x.shape().with(2, Math.addExact(past.shape().dim(2), x.shape().dim(2)));
    return call.torch.kernel(Layout.contiguous(joined), x.type(), List.of(past, x)).output();
  }

  /** Grouped keys and values are copied for each head of the query. */
  private static Tensor repeated(Torch torch, Tensor x, long heads) {
    return x.shape().dim(1) == heads
        ? x
        : torch.kernel(Layout.contiguous(x.shape().with(1, heads)), x.type(), List.of(x)).output();
  }

  /** The key may come transposed: only its size matters. */
  private static Tensor attend(
      Call call, Tensor query, Tensor key, Tensor value, Optional<Tensor> mask) {
    Torch torch = call.torch;
    List<Tensor> operands =
        new ArrayList<>(List.of(torch.lowered(query), torch.lowered(key), torch.lowered(value)));
    DataType type = operands.get(2).type();
    mask.ifPresent(given -> operands.add(additive(torch, given, type)));
    Shape result = query.shape().with(-1, value.shape().dim(-1));
    if (!isFused(query.shape(), value.shape(), type, mask.isPresent())) {
      return unfused(call, operands, result);
    }
    Operation operation = torch.kernel(Layout.ordered(result, 0, 2, 1, 3), type, operands);
    if (operation.output().requiresGrad()) {
      Shape rows = result.slice(0, 2).append(Bytes.roundUp(result.dim(2), ROW_ALIGNMENT));
      operation.saves(call.timeline.allocate("log-sum-exp", rows, DataType.FLOAT32));
    }
    if (hasStridedMask(call)) {
      operation.saves(
          call.timeline.doubt(
              "a mask that rules out fused attention", unfusedExcess(operands, result)));
    }
    // Backward sums the query's gradient in float32, and may copy the incoming one.
    long workspace = DataType.FLOAT32.bytes(result.append(2).elements());
    return operation.saves(operands).saves(operation.output()).borrows(workspace).output();
  }

  /**
   * The memory-efficient kernel needs aligned heads. Flash attention pads them, but has no mask.
   */
  private static boolean isFused(Shape query, Shape value, DataType type, boolean masked) {
    if (query.rank() != 4 || type.bits() > 32) {
      return false;
    }
    int alignment = HEAD_ALIGNMENT_BITS / type.bits();
    return (query.dim(-1) % alignment == 0 && value.dim(-1) % alignment == 0)
        || (Tensor.isHalf(type) && !masked);
  }

  /**
   * The fused kernels refuse a mask whose rows are strided, as T5's position bias is. The file
   * would not show a call of {@code contiguous()} that cures it.
   */
  private static boolean hasStridedMask(Call call) {
    boolean chosen = call.node.is(RECOGNISED) && call.optionalInput(4).isPresent();
    return call.optionalInput(chosen ? 4 : 3)
        .filter(mask -> mask.layout().hasStridedRows())
        .isPresent();
  }

  /** The math kernel keeps float32 operands, the scores twice and a dropout mask, but no mask. */
  private static long unfusedExcess(List<Tensor> operands, Shape result) {
    Shape scores = result.with(-1, operands.get(2).shape().dim(-2));
    long bytes = Math.multiplyExact(scores.elements(), 2 * Float.BYTES + 1);
    for (Tensor x : operands.subList(0, 3)) {
      bytes = Math.addExact(bytes, DataType.FLOAT32.bytes(x.shape().elements()) - x.bytes());
    }
    return Math.max(0, bytes - operands.get(3).bytes());
  }

  /** Each call turns a boolean mask into numbers, and pads rows that are not aligned. */
  private static Tensor additive(Torch torch, Tensor mask, DataType type) {
    Shape shape = mask.shape();
    if (shape.rank() > 0) {
      shape = shape.with(-1, Bytes.roundUp(shape.dim(-1), MASK_ALIGNMENT));
    }
    return mask.type() == type && shape.equals(mask.shape())
        ? mask
        : torch.kernel(Layout.contiguous(shape), type, List.of(mask)).output();
  }

  /** The math kernel works in float32. Assumes dropout, which an export may have lost. */
  private static Tensor unfused(Call call, List<Tensor> operands, Shape result) {
    Torch torch = call.torch;
    Tensor value = operands.get(2);
    DataType type = Tensor.isHalf(value.type()) ? DataType.FLOAT32 : value.type();
    List<Tensor> copies = new ArrayList<>();
    for (Tensor x : operands.subList(0, 3)) {
      copies.add(torch.kernel(Layout.contiguous(x.shape()), type, List.of(x)).output());
    }
    Layout scores = Layout.contiguous(result.with(-1, value.shape().dim(-2)));
    List<Tensor> factors = copies.subList(0, 2);
    List<Tensor> terms = new ArrayList<>(operands.subList(3, operands.size()));
    terms.add(torch.kernel(scores, type, factors).saves(factors).output());
    Operation softmax = torch.kernel(scores, type, terms);
    Tensor weights = softmax.saves(softmax.output()).borrows(softmax.output().bytes()).output();
    call.timeline.workspace(weights.bytes());
    if (call.isTraining()) {
      Operation dropout = torch.kernel(scores, type, List.of(weights));
      weights =
          dropout.saves(call.timeline.allocate("mask", scores.shape(), DataType.BOOL)).output();
    }
    factors = List.of(weights, copies.get(2));
    return torch.kernel(Layout.contiguous(result), value.type(), factors).saves(factors).output();
  }

  /** x * cos + rotate_half(x) * sin, in Python. Only the angles are kept. */
  private static Tensor rotary(Call call) {
    Tensor x = call.input(0);
    List<Tensor> terms = new ArrayList<>();
    Tensor rotated = call.kernel(List.of(x)).output();
    for (Tensor factor : List.of(x, rotated)) {
      Tensor angles = call.input(1 + terms.size());
      List<Tensor> operands = List.of(factor, angles);
      terms.add(
          call.torch
              .kernel(factor.layout().dense(), call.resultType(operands), operands)
              .savesFactors(factor, angles)
              .output());
    }
    return Arithmetic.add(call, terms);
  }
}

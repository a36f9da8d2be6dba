package memprof.core.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import memprof.core.InputException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CardsTest {
  @ParameterizedTest
  @CsvSource({
    "gtx1080ti, GTX 1080 Ti",
    "1080ti, GTX 1080 Ti",
    "1080 Ti, GTX 1080 Ti",
    "1080, GTX 1080",
    "980, GTX 980",
    "NVIDIA GeForce RTX 4090, RTX 4090",
    "NVIDIA A100-SXM4-80GB, A100 80GB",
    "Tesla V100-PCIE-32GB, Tesla V100 32GB",
    "h100, H100 80GB",
    "a10g, A10G",
    "t4, Tesla T4",
    "TITAN X (Pascal), Titan X Pascal"
  })
  void forgivesCaseSpacingAndBrands(String typed, String name) {
    assertThat(Cards.parse(typed).name()).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource({
    "A100, several sizes", "RTX 4070, did you mean 'RTX 4070 Ti'", "RTX 3060 8GB, unknown GPU",
        "4060ti, unknown GPU",
    "3060 Ti, unknown GPU", "750ti, check its unit", "11178GB, check its unit",
        "11t, check its unit"
  })
  void neverGuessesAModelOrTakesOneForASize(String typed, String message) {
    assertThatThrownBy(() -> Cards.parse(typed))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  /** What a card of each size was read to leave, in MiB, ECC cards aside. */
  @ParameterizedTest
  @CsvSource({
    "8GB, 7784",
    "10GB, 9843",
    "12GB, 11920",
    "16GB, 15942",
    "24GB, 24260",
    "80GB, 81080",
    "141GB, 143157"
  })
  void aBareSizeLeavesNoMoreThanRealCardsDo(String size, long usable) {
    Gpu card = Cards.parse(size);
    assertThat((card.capacity() - card.reserve().bytes()) >> 20).isBetween(usable - 250, usable);
  }
}

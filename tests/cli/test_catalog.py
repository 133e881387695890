from orchestrator.cli import main
from tests.support.catalog import SAMPLES

SAMPLE = str(SAMPLES / "catalog.csv")


def test_it_summarises_and_searches(capsys):
    assert main(["catalog", SAMPLE, "helicóptero no Rio"]) == 0
    out = capsys.readouterr().out
    assert out.startswith("104 products, 5 unpriced\n")
    assert out.endswith(
        "RIO-06  Helicóptero sobre a orla e o Cristo | Rio de Janeiro | R$ 1.250,50\n"
    )


def test_it_says_when_nothing_fits(capsys):
    assert main(["catalog", SAMPLE, "balão", "na", "Capadócia"]) == 0
    assert "Nothing fits. Alternatives in the same place:\n  CAP-01" in capsys.readouterr().out


def test_it_lists_every_bad_row_and_exits_1(tmp_path, capsys):
    path = tmp_path / "catalog.csv"
    path.write_text("id;nome;destino;custo\n1;Barco;Paris;9\n2;;Paris;9\n3;Guia;;9\n")
    assert main(["catalog", str(path), "--list"]) == 1
    out = capsys.readouterr().out
    assert "Ignored columns: custo" in out
    assert "line 3: the name is empty\n  line 4: the destination is empty" in out
    assert "1  Barco | Paris | unpriced" in out


def test_an_unusable_file_is_one_line_and_exit_2(tmp_path, capsys):
    assert main(["catalog", str(tmp_path / "absent.csv")]) == 2
    assert capsys.readouterr().err.endswith("absent.csv: No such file or directory\n")


def test_it_names_the_header_behind_each_field(tmp_path, capsys):
    path = tmp_path / "catalog.csv"
    path.write_text(
        "ref;nome;destino;Valor;Promo;Unidade;Tempo;Ativo\n"
        "1;Barco;Paris;900;800;barco, 8 pessoas;2h;s\n2;Guia;Paris;9;;;;n\n"
    )
    assert main(["catalog", str(path), "--list"]) == 0
    out = capsys.readouterr().out
    assert "out of stock): 1\n" in out
    assert "  price          Valor\n  sale_price     Promo\n" in out
    assert "R$ 800,00 per group of 8, was R$ 900,00\n" in out
    assert "      duration: 2h\n" in out

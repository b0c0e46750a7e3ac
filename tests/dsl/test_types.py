from pacdsl.dsl.types import ANGLE, ERROR, INT, LENGTH, TEXT, ZERO, conversion_cost, join, list_of, record_of, settled

PANEL = record_of({"mark": TEXT, "width": LENGTH})


def test_a_record_type_is_written_as_in_a_plan():
    assert str(list_of(PANEL)) == "[{mark: Text, width: Length}]"


def test_fields_match_by_name_in_any_order():
    assert conversion_cost(record_of({"width": LENGTH, "mark": TEXT}), PANEL) == 0
    assert conversion_cost(record_of({"width": INT, "mark": TEXT}), PANEL) == conversion_cost(INT, LENGTH)
    assert conversion_cost(record_of({"width": ANGLE, "mark": TEXT}), PANEL) is None
    assert conversion_cost(record_of({"mark": TEXT}), PANEL) is None


def test_records_join_field_by_field():
    assert join(record_of({"mark": TEXT, "width": INT}), PANEL) == PANEL
    assert join(record_of({"mark": INT, "width": LENGTH}), PANEL) is None
    assert join(record_of({"mark": TEXT}), PANEL) is None


def test_a_record_is_settled_and_in_error_by_its_fields():
    assert settled(record_of({"n": ZERO})) == record_of({"n": INT})
    assert record_of({"n": ERROR}).is_error
    assert not PANEL.is_error

"""The rows and the notebook display of the result of `validate`."""

import predictive


def test_validation_report_displays_errors_before_warnings(base):
    base.write_record("CLAIM-1", "See CLAIM-8.")
    base.write_record("CLAIM-2", status="<i>")
    report = predictive.open(base.root).validate()
    assert [row["rule"] for row in report.to_rows()] == ["unresolved-mention", "unknown-status"]
    html = report._repr_html_()
    assert html.index("unknown-status") < html.index("unresolved-mention")
    assert "2 records: 1 error, 1 warning." in html and "failed" in html and "<i>" not in html

"""The site's filter controls, operated with the mouse."""


def toggle_filter_option(page, name, label):
    """Open the visible filter `name`, click its option `label`, and close the filter."""
    control = page.locator(f"[data-filter={name}]:visible").last
    control.get_by_role("button").click()
    control.get_by_text(label, exact=True).click()
    control.get_by_role("button").click()

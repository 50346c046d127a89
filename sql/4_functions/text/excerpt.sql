-- The characters of a span, fetching only the bytes between the marks around it.
create or replace function ledger_data.excerpt(p_body bytea, p_marks integer[], p_start integer, p_end integer) returns text
language sql stable as $$
    select substr(
        convert_from(
            substring(
                p_body from p_marks[p_start / 2000 + 1] + 1
                for p_marks[(p_end - 1) / 2000 + 2] - p_marks[p_start / 2000 + 1]
            ),
            'UTF8'
        ),
        p_start % 2000 + 1,
        p_end - p_start
    )
$$;

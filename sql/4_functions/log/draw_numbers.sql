-- For a query that needs a number in more than one place. On Citus, a nextval inside it would run on the node.
create or replace function ledger_data.draw_numbers(p_count integer) returns bigint[]
language plpgsql as $$
begin
    return array(select nextval('ledger_data.numbers') from generate_series(1, p_count));
end
$$;

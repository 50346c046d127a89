-- Numbers as ranges: small where they run on, and searched by bisection where `= any` would scan.
create or replace function ledger_data.number_set(p_numbers bigint[]) returns int8multirange
language plpgsql immutable as $$
begin
    return (select coalesce(range_agg(int8range(n, n + 1)), '{}') from unnest(p_numbers) n);
end
$$;

-- The rows of a table that have one of these numbers, each with the table's name under "table".
-- As JSON, so that a move carries every column, including those that later releases add.
create or replace function ledger_data.rows_as_json(p_tenant text, p_table text, p_key text, p_numbers bigint[]) returns jsonb[]
language plpgsql stable as $$
declare
    v_rows jsonb[];
begin
    execute format(
        'select array_agg(to_jsonb(row(t.*)::ledger_data.%1$I) || jsonb_build_object(''table'', %1$L)) '
        'from ledger_data.%1$I t where tenant_id = $1 and %2$I = any($2)', p_table, p_key
    ) into v_rows using p_tenant, p_numbers;
    return coalesce(v_rows, '{}');
end
$$;

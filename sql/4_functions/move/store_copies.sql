-- Appends rows from moved_copies under new numbers. Each old entry becomes a new one and the order is kept, since it
-- says which decision is the latest and which claims a review binds. Returns a map from old numbers to new.
create or replace function ledger_data.store_copies(p_tenant text, p_copies jsonb[]) returns jsonb
language plpgsql as $$
declare
    v_old bigint[] := array(
        select distinct (copy -> key)::bigint from unnest(p_copies) copy, unnest('{entry_no, record_no, chunk_no}'::text[]) key
        where copy ? key order by 1
    );
    v_numbers jsonb := (
        select jsonb_object_agg(old, new) from unnest(v_old, ledger_data.draw_numbers(cardinality(v_old))) pairs (old, new)
    );
    v_entry_nos bigint[] := array(
        select distinct (v_numbers -> (copy ->> 'entry_no'))::bigint from unnest(p_copies) copy where copy ? 'entry_no'
    );
    v_now timestamptz := clock_timestamp();
    batch record;
begin
    insert into ledger_data.pending select p_tenant, unnest(v_entry_nos), v_now;
    -- Each table after those that it refers to.
    for batch in
        select name, array_agg(copy || jsonb_build_object('salt', gen_random_uuid()) || (
            select jsonb_object_agg(key, v_numbers -> (copy ->> key))
            from unnest('{entry_no, record_no, chunk_no, revision_no, claim_no}'::text[]) key
        )) as rows
        from (select copy ->> 'table', copy from unnest(p_copies) copy) copies (name, copy)
        group by name
        order by array_position(
            '{ledger_data.unread_chunks, ledger_data.chunks}' || ledger_data.record_tables(), ('ledger_data.' || name)::regclass
        ) desc
    loop
        execute format(
            'insert into ledger_data.%1$I select r.* from unnest($1) copy, jsonb_populate_record(null::ledger_data.%1$I, copy) r',
            batch.name
        ) using batch.rows;
    end loop;
    return v_numbers;
end
$$;

-- Tells values apart as the rules do: 1 is 1.0, but neither "1" nor the entity 1, nor 1 USD.
create or replace function ledger_data.value_key(p_object_id text, p_value jsonb, p_unit text default null) returns uuid
language sql stable as $$
    select ledger_data.digest(
        p_object_id,
        case jsonb_typeof(p_value) when 'number' then trim_scale(p_value::numeric)::text else p_value::text end
            || coalesce(' ' || p_unit, '')
    )::uuid
$$;

-- Whether a claim's value, which is null where it names an entity, fits a predicate's value_type, if there is one.
-- A date is text, in the forms that valid_from takes.
create or replace function ledger_data.is_of_type(p_value jsonb, p_value_type text) returns boolean
language sql stable as $$
    select case
        when p_value_type is null then true
        when p_value is null then false
        when p_value_type = 'date' then jsonb_typeof(p_value) = 'string'
            and p_value #>> '{}' ~ '^[0-9]{4}(-[0-9]{2}(-[0-9]{2}([T ][0-9]{2}:[0-9:.+Z-]+)?)?)?$'
            and pg_input_is_valid(
                (p_value #>> '{}') || case length(p_value #>> '{}') when 4 then '-01-01' when 7 then '-01' else '' end,
                'timestamptz'
            )
        else jsonb_typeof(p_value) = case p_value_type when 'text' then 'string' else p_value_type end
    end
$$;

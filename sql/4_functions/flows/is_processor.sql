-- Is this queue one of a template's processors? An instance's other jobs are work on what it has already stored.
create or replace function ledger_data.is_processor(p_definition json, p_queue text) returns boolean
language sql immutable as $$
    select coalesce(p_definition -> 'flow' -> (p_queue || ':{id}'), p_definition -> 'class' -> (p_queue || ':{class}'))
        is not null
$$;
